//! The driver that will get the output.

use std::path::PathBuf;

use super::{OptionFiles, one_of};
use crate::Options;
use crate::cli::Result;
use crate::pipeline::{Device, Driver, Fix, Os, Profiles, parse_vendor_id};

#[derive(clap::Args)]
#[command(next_help_heading = "Driver")]
pub struct DriverOptions {
    /// Turn on the workarounds for a driver, given its vendor, renderer and version strings joined
    /// by spaces
    #[arg(long, value_name = "TEXT")]
    driver: Option<String>,
    /// Turn on the workarounds for the device with this PCI vendor id, such as `0x10de`
    #[arg(long, value_name = "ID", value_parser = parse_vendor_id)]
    vendor_id: Option<u32>,
    /// The system that the driver runs on
    #[arg(long, value_name = "NAME", value_parser = one_of(Os::ALL.iter().map(|&os| (os.name(), os))))]
    os: Option<Os>,
    /// A file of more drivers and their fixes
    #[arg(long, value_name = "FILE")]
    profiles: Vec<PathBuf>,
}

impl DriverOptions {
    /// Returns what the profiles turn on, if they are asked at all. The target and the passes must
    /// be set by now.
    pub fn apply(
        &self,
        options: &mut Options,
        files: &mut OptionFiles,
    ) -> Result<Option<Vec<Fix>>> {
        if self.driver.is_none()
            && self.vendor_id.is_none()
            && self.os.is_none()
            && self.profiles.is_empty()
        {
            return Ok(None);
        }
        let mut profiles = Profiles::built_in();
        for path in &self.profiles {
            files.parse(path, |name, text, files| {
                profiles.add(name, text, |rules| files.try_read(rules.as_ref()))
            })?;
        }
        let driver = Driver { strings: self.driver.as_deref().unwrap_or_default(), os: self.os };
        Ok(Some(profiles.apply(Device { driver, vendor_id: self.vendor_id }, options)))
    }
}
