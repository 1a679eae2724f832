package dev.cistern.bench.frameworks;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Table;

/** A row of the table that every framework reads. */
@Entity
@Table(name = "account")
public class Account {
    @Id
    int id;

    int balance;
}
