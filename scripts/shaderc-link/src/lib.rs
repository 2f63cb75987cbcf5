//! Empty on purpose: the build script's link lines are this crate's whole content.
