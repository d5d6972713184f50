//! Runs the target that `VARVE_FUZZ_TARGET` names, and puts its seed in `VARVE_FUZZ_CORPUS`.
#![no_main]

use std::sync::LazyLock;

use varve_tests::fuzz::TARGETS;

static RUN: LazyLock<fn(&[u8])> = LazyLock::new(|| {
    let name = std::env::var("VARVE_FUZZ_TARGET").expect("VARVE_FUZZ_TARGET");
    let target = TARGETS.iter().find(|target| target.name == name).expect("a known target");
    if let Ok(corpus) = std::env::var("VARVE_FUZZ_CORPUS") {
        std::fs::write(format!("{corpus}/seed"), (target.seed)()).expect("a writable corpus");
    }
    // libFuzzer's hook aborts on every panic, also those of the decoders that the reader turns into
    // errors. Any other is an internal error, which a target raises again, and that still aborts.
    std::panic::set_hook(Box::new(|panic| {
        if panic.location().is_some_and(|at| !at.file().contains("/parquet-")) {
            eprintln!("{panic}");
        }
    }));
    target.run
});

libfuzzer_sys::fuzz_target!(init: { LazyLock::force(&RUN); }, |bytes: &[u8]| RUN(bytes));
