package dev.cistern.examples.service;

import org.apache.ibatis.annotations.Insert;
import org.apache.ibatis.annotations.Mapper;
import org.apache.ibatis.annotations.Select;

/** The ledger, through MyBatis. */
@Mapper
public interface Sales {
    @Insert("insert into sale (product_id, quantity) values (#{product}, #{quantity})")
    void add(long product, int quantity);

    @Select("select coalesce(sum(quantity), 0) from sale where product_id = #{product}")
    int sold(long product);
}
