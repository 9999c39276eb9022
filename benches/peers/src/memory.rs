//! Peak memory, of C++ and Rust alike.

use std::fmt;

/// By how many KiB the resident size of the process rose at most.
pub struct Rise {
    data: u64,
    /// The pages of the executable and its libraries that were first touched.
    code: u64,
}

impl fmt::Display for Rise {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} KiB of data and {} of code", self.data, self.code)
    }
}

/// What `work` gives, and the memory that it took.
pub fn peak_of<T>(work: impl FnOnce() -> T) -> Result<(T, Rise), String> {
    // Free memory that is still resident would hide the rise.
    // SAFETY: the call has no precondition.
    unsafe { libc::malloc_trim(0) };
    std::fs::write("/proc/self/clear_refs", "5")
        .map_err(|error| format!("cannot reset the peak: {error}"))?;
    let before = [status("VmHWM:")?, status("RssFile:")?];
    let result = work();
    let all = status("VmHWM:")?.saturating_sub(before[0]);
    let code = status("RssFile:")?.saturating_sub(before[1]);
    Ok((result, Rise { data: all.saturating_sub(code), code }))
}

fn status(field: &str) -> Result<u64, String> {
    let status = std::fs::read_to_string("/proc/self/status").map_err(|error| error.to_string())?;
    let value = status
        .lines()
        .find_map(|line| line.strip_prefix(field)?.strip_suffix("kB")?.trim().parse().ok());
    value.ok_or_else(|| format!("the kernel tells no `{field}`"))
}
