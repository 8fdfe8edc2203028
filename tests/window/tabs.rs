//! Documents in tabs.
