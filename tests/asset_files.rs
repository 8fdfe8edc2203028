//! Importing, deleting and relinking files.
