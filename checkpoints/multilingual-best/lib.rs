//! The weights of Virgule's built-in ensemble `multilingual-best`.
//!
//! The crate registry limits a crate to 10 MB, so each built-in ensemble is a crate of its own. This
//! crate is internal to Virgule and may change in any release. Depend on `virgule` instead.

/// Each file's path within the ensemble, and its contents.
pub static FILES: &[(&str, &[u8])] = &[
    ("ensemble.toml", include_bytes!("ensemble.toml")),
    ("xlm-roberta-large/member.json", include_bytes!("xlm-roberta-large/member.json")),
    (
        "xlm-roberta-large/member.safetensors",
        include_bytes!("xlm-roberta-large/member.safetensors"),
    ),
];
