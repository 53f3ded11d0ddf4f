//! Lists the files of the built-in ensembles for `src/built_in.rs` to carry.

use std::{env, fs, path::Path};

/// Other folders in `checkpoints/` are their owner's, and stay out of the program.
const BUILT_IN: [&str; 3] = ["en", "en-fast", "multilingual"];

fn main() {
    let root = Path::new(&env::var("CARGO_MANIFEST_DIR").unwrap()).join("checkpoints");
    let mut entries = String::new();
    for name in BUILT_IN.into_iter().filter(|name| root.join(name).is_dir()) {
        for file in walkdir::WalkDir::new(root.join(name)).sort_by_file_name() {
            let path = file.unwrap().into_path();
            if path.is_file() && path.extension().is_some_and(|extension| extension != "md") {
                let key = path.strip_prefix(&root).unwrap().to_str().unwrap().replace('\\', "/");
                entries += &format!("({key:?}, include_bytes!({path:?})),");
            }
        }
    }
    let list = Path::new(&env::var("OUT_DIR").unwrap()).join("built_in.rs");
    fs::write(list, format!("&[{entries}]")).unwrap();
    println!("cargo::rustc-env=VIRGULE_BUILT_IN={}", BUILT_IN.join(" "));
    println!("cargo::rerun-if-changed=checkpoints");
}
