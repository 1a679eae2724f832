@NullMarked
package dev.cistern.examples.service;

import org.jspecify.annotations.NullMarked;
