fn main() {
    // Threads that have used the library keep destructors in it, so it must stay mapped after
    // the JVM has collected its class loader.
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "linux") {
        println!("cargo::rustc-link-arg-cdylib=-Wl,-z,nodelete");
    }
}
