//! Streams the Tenon editor's viewport to a web page.
