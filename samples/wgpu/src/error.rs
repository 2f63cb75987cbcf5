//! Any failure ends the program.

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;
