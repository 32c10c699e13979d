package dev.gangway.testing.arguments;

import java.util.concurrent.Callable;

/** How to make a value. One that is valid is tried in the search for a call that is accepted. */
record Sample(String label, boolean isValid, Callable<?> maker) {}
