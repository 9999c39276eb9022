//! Gives the module the stack that the library's limits assume, which is more than the default.

fn main() {
    if std::env::var("CARGO_CFG_TARGET_FAMILY").is_ok_and(|family| family == "wasm") {
        println!("cargo::rustc-link-arg=-zstack-size={}", 2 << 20);
    }
}
