//! The glTF importer, tried on small files that the tests write.

mod animation;
mod faults;
mod file;
mod flaws;
mod geometry;
mod materials;
mod mutation;
mod nodes;
mod shadows;
mod spelling;
