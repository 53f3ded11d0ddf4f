//! Makes a module of each file in `src/lang/`, so that a new language needs no entry in a list.

use std::{env, fs, io, path::PathBuf};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=src/lang");
    let mut files = Vec::new();
    for entry in fs::read_dir(env::current_dir()?.join("src/lang"))? {
        files.push(entry?.path());
    }
    files.retain(|file| file.extension().is_some_and(|extension| extension == "rs"));
    files.sort();

    let mut modules = String::new();
    let mut list = String::new();
    for file in files {
        let name = file.file_stem().unwrap_or_default().display();
        modules += &format!("#[path = {file:?}] mod r#{name};\n");
        list += &format!("r#{name}::RULES, ");
    }
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets it"));
    fs::write(out.join("lang.rs"), format!("{modules}static ALL: &[LanguageRules] = &[{list}];"))
}
