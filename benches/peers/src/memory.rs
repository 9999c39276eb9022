//! Peak memory, of C++ and Rust alike.

/// What `work` gives, and by how many KiB the resident size of the process rose at most meanwhile.
pub fn peak_of<T>(work: impl FnOnce() -> T) -> Result<(T, u64), String> {
    // Free memory that is still resident would hide the rise.
    // SAFETY: the call has no precondition.
    unsafe { libc::malloc_trim(0) };
    std::fs::write("/proc/self/clear_refs", "5").map_err(|error| format!("cannot reset the peak: {error}"))?;
    let before = peak()?;
    let result = work();
    Ok((result, peak()? - before))
}

fn peak() -> Result<u64, String> {
    let status = std::fs::read_to_string("/proc/self/status").map_err(|error| error.to_string())?;
    let field = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB")?.trim().parse().ok());
    field.ok_or_else(|| "the kernel tells no peak".into())
}
