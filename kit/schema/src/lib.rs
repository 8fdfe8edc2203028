//! Tenon's values, descriptors, migration and plugin contract.
