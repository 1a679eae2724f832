package dev.cistern.examples.service;

import org.jspecify.annotations.Nullable;
import org.springframework.data.jpa.repository.JpaRepository;
import org.springframework.data.jpa.repository.Modifying;
import org.springframework.data.jpa.repository.Query;

/** The catalogue, through JPA. */
public interface Products extends JpaRepository<Product, Long> {
    @Query("select cents from Product where id = :id")
    @Nullable
    Integer price(long id);

    @Query("select stock from Product where id = :id")
    int stock(long id);

    /** Returns 0 if there are too few. */
    @Modifying
    @Query("update Product set stock = stock - :quantity where id = :id and stock >= :quantity")
    int take(long id, int quantity);
}
