/** A client for {@code ebb drill custom}. See docs/custom-drills.md. */
package example;
