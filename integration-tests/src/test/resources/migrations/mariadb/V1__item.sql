-- liquibase formatted sql
-- changeset test:1
create table item (id int primary key);
insert into item values (1);
set foreign_key_checks = 0, lock_wait_timeout = 7, @staging = 1;
do get_lock(database(), 0);
