package dev.cistern.examples.service;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;

@Entity
public class Product {
    @Id
    private long id;

    private String name = "";
    private int cents;
    private int stock;

    protected Product() {}

    public long getId() {
        return id;
    }

    public String getName() {
        return name;
    }

    public int getCents() {
        return cents;
    }

    public int getStock() {
        return stock;
    }
}
