package dev.cistern.examples.service;

import java.time.Duration;
import java.util.List;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.data.domain.Sort;
import org.springframework.http.HttpStatus;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

@RestController
@RequestMapping("/products")
public class Shop {
    public record Quote(int cents, int stock) {}

    public record Tally(int sold, int stock) {}

    private final Products products;
    private final Sales sales;
    private final Duration pause;

    Shop(Products products, Sales sales, @Value("${shop.pause}") Duration pause) {
        this.products = products;
        this.sales = sales;
        this.pause = pause;
    }

    @GetMapping
    public List<Product> list() {
        return products.findAll(Sort.by("id"));
    }

    /** Under open-in-view, the request holds its connection through the pause. */
    @GetMapping("/{id}/quote")
    public Quote quote(@PathVariable long id) throws InterruptedException {
        int cents = priceOf(id);
        Thread.sleep(pause.toMillis());
        return new Quote(cents, products.stock(id));
    }

    /** One transaction spans MyBatis and JPA, so a sale that the stock cannot cover leaves no trace. */
    @PostMapping("/{id}/sales")
    @Transactional
    public Tally sell(@PathVariable long id, @RequestParam int quantity) {
        if (quantity < 1) {
            throw new ResponseStatusException(HttpStatus.BAD_REQUEST, "The quantity must be 1 or more");
        }
        priceOf(id);
        sales.add(id, quantity);
        if (products.take(id, quantity) == 0) {
            throw new ResponseStatusException(HttpStatus.CONFLICT, "Too few are in stock");
        }
        return new Tally(sales.sold(id), products.stock(id));
    }

    private int priceOf(long id) {
        Integer cents = products.price(id);
        if (cents == null) {
            throw new ResponseStatusException(HttpStatus.NOT_FOUND, "There is no product " + id);
        }
        return cents;
    }
}
