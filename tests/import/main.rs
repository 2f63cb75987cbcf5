//! The glTF importer, tried on small files that the tests write.

mod animation;
mod assets;
mod faults;
mod file;
mod flaws;
mod geometry;
mod ktx;
mod lamps;
mod materials;
mod mutation;
mod nodes;
mod shadows;
mod spelling;
