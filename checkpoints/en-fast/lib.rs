//! The weights of Virgule's built-in ensemble `en-fast`.
//!
//! The crate registry limits a crate to 10 MB, so each built-in ensemble is a crate of its own. This
//! crate is internal to Virgule and may change in any release. Depend on `virgule` instead.

/// Each file's path within the ensemble, and its contents.
pub static FILES: &[(&str, &[u8])] = &[
    ("ensemble.toml", include_bytes!("ensemble.toml")),
    ("distilroberta/member.json", include_bytes!("distilroberta/member.json")),
    ("distilroberta/member.safetensors", include_bytes!("distilroberta/member.safetensors")),
    ("timing/member.json", include_bytes!("timing/member.json")),
];
