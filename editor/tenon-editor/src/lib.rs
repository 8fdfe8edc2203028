//! The Tenon editor and the tenon command.
