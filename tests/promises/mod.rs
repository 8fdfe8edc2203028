//! The four promises, where features meet.

mod budgets;
mod builtins;
mod checkouts;
mod documents;
mod files;
mod formats;
mod large_values;
mod play;
mod same_bits;
