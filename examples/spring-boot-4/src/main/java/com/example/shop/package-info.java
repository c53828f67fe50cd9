/** A shop that keeps its prices, its login codes and its orders in Redis. */
package com.example.shop;
