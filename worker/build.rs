fn main() {
    // The app is embedded from there, and the macro that does it cannot see a file being added.
    println!("cargo::rerun-if-changed=../dist");
}
