//! Finds or builds the browser app, for `src/app.rs` to embed.
//!
//! The scripts have Trunk put it in `dist/` first. `cargo install` runs no script, so a release build that
//! finds nothing there does Trunk's three steps itself, if Rust has the WebAssembly target.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
};

const WASM: &str = "wasm32-unknown-unknown";

fn main() {
    // The macro that embeds the files cannot see one being added. While the folder is missing, this always runs.
    println!("cargo::rerun-if-changed=../dist");
    let (root, out) = (variable("CARGO_MANIFEST_DIR").join(".."), variable("OUT_DIR"));
    let mut app = root.join("dist");
    if !app.join("index.html").exists() && env::var("PROFILE").is_ok_and(|profile| profile == "release") {
        if has_wasm_target() {
            app = out.join("app");
            build_app(&root, &out, &app);
        } else {
            println!("cargo::warning=the browser app is left out; `rustup target add {WASM}` brings it in");
        }
    }
    let embed = format!("#[derive(Embed)] #[folder = {app:?}] #[allow_missing = true] pub struct App;");
    fs::write(out.join("app.rs"), embed).unwrap();
}

fn has_wasm_target() -> bool {
    let folder = output(Command::new(variable("RUSTC")).args(["--print", "target-libdir", "--target", WASM]));
    folder.is_some_and(|folder| Path::new(&folder).is_dir())
}

fn build_app(root: &Path, out: &Path, app: &Path) {
    let build = ["build", "--locked", "--package", "citecast-app", "--profile", "wasm", "--target", WASM];
    run(cargo(root, &out.join("wasm")).args(build));
    run(Command::new(wasm_bindgen(root, out))
        .args(["--target", "no-modules", "--no-typescript", "--out-name", "citecast-app", "--out-dir"])
        .args([app, &out.join("wasm").join(WASM).join("wasm/citecast_app.wasm")]));
    // Browsers pass over the links in index.html that are meant for Trunk.
    for file in fs::read_dir(root.join("public")).unwrap().map(Result::unwrap) {
        fs::copy(file.path(), app.join(file.file_name())).unwrap();
    }
}

/// The tool must have exactly the library's version. If none on `PATH` has, one is built beside the app.
fn wasm_bindgen(root: &Path, out: &Path) -> PathBuf {
    let lock = fs::read_to_string(root.join("Cargo.lock")).unwrap();
    let entry = lock.lines().skip_while(|line| *line != r#"name = "wasm-bindgen""#).nth(1);
    let version = entry.and_then(|line| line.split('"').nth(1)).expect("Cargo.lock has wasm-bindgen");
    if output(Command::new("wasm-bindgen").arg("--version")) == Some(format!("wasm-bindgen {version}")) {
        return "wasm-bindgen".into();
    }
    run(cargo(root, &out.join("tools"))
        .args(["install", "--debug", "--locked", "wasm-bindgen-cli", "--bin", "wasm-bindgen"])
        .args(["--version", version, "--root"])
        .arg(out)
        .env("CARGO_PROFILE_DEV_DEBUG", "false"));
    out.join("bin/wasm-bindgen")
}

/// With a build folder of its own, since the outer Cargo has locked the usual one, and without the flags that
/// are meant for the binary.
fn cargo(root: &Path, folder: &Path) -> Command {
    let mut cargo = Command::new(variable("CARGO"));
    cargo.current_dir(root).env("CARGO_TARGET_DIR", folder).env("CARGO_BUILD_BUILD_DIR", folder);
    cargo.env_remove("CARGO_ENCODED_RUSTFLAGS").env_remove("RUSTC_WORKSPACE_WRAPPER");
    cargo
}

fn variable(name: &str) -> PathBuf {
    env::var_os(name).expect("Cargo sets it for build scripts").into()
}

fn output(command: &mut Command) -> Option<String> {
    Some(String::from_utf8(command.output().ok()?.stdout).ok()?.trim().to_owned())
}

fn run(command: &mut Command) {
    assert!(
        command.status().is_ok_and(|status| status.success()),
        "the app cannot be built: {command:?} failed"
    );
}
