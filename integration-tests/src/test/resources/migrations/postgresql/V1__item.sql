-- liquibase formatted sql
-- changeset test:1
create table item (id int primary key);
insert into item values (1);
set lock_timeout = '7s';
select pg_advisory_lock(42);
create temporary table staging (id int);
