package dev.ebb.commands.acl;

/** What a key pattern grants, and a command needs. */
enum KeyRight {
    READ,
    WRITE
}
