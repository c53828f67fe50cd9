package com.example.shop;

import dev.ebb.junit.WithEbb;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.springframework.boot.test.context.SpringBootTest;

/** The shop's own annotation for its tests. They share their context with {@link CodesTest}. */
@Retention(RetentionPolicy.RUNTIME)
@WithEbb
@SpringBootTest
@interface ShopTest {}
