//! Driver profiles: a table from what a driver says of itself to the passes and rules that it
//! needs.
//!
//! The built-in table is `drivers.profiles`, in the format of a user's file.
//! `docs/translating/drivers.md` describes that.

mod parse;
mod strings;

use std::io;

use hashbrown::HashSet;

use super::Options;
use crate::diagnostic::{Report, Sources, Span, plain_text};
use crate::tree_util::Rules;
use strings::{Number, Strings};

/// An operating system.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "their own names")]
#[non_exhaustive]
pub enum Os {
    Windows,
    MacOs,
    Ios,
    Linux,
    Android,
}

impl Os {
    /// Every system.
    pub const ALL: &[Self] = &[Self::Windows, Self::MacOs, Self::Ios, Self::Linux, Self::Android];

    /// Its name in a profile and on the command line.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Windows => "windows",
            Self::MacOs => "macos",
            Self::Ios => "ios",
            Self::Linux => "linux",
            Self::Android => "android",
        }
    }

    /// The system that is called `name`.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|os| os.name() == name)
    }
}

/// The APIs that a profile may name, whether or not this build can write for them.
const APIS: [&str; 5] = ["opengl", "vulkan", "webgpu", "direct3d", "metal"];

/// The driver that will get the output.
#[derive(Clone, Copy, Debug, Default)]
pub struct Driver<'a> {
    /// Its vendor, renderer and version strings, joined by spaces.
    pub strings: &'a str,
    /// The system that it runs on. Without one, only the fixes for all systems apply.
    pub os: Option<Os>,
}

impl<'a> Driver<'a> {
    /// The same driver, on a device with this PCI vendor id, as Vulkan, DXGI and wgpu report it.
    pub fn with_vendor_id(self, vendor_id: u32) -> Device<'a> {
        Device { driver: self, vendor_id: Some(vendor_id) }
    }
}

/// A [`Driver`], and what is known of its hardware.
///
/// ```
/// use chamfer::Options;
/// use chamfer::pipeline::{Driver, Os, Profiles};
///
/// let mut options = Options::default();
/// let driver = Driver { strings: "P106-100 535.54", os: Some(Os::Linux) };
/// let device = driver.with_vendor_id(0x10de);
/// Profiles::built_in().apply(device, &mut options);
/// assert!(options.enable.iter().any(|pass| pass == "atan2-by-quadrant"));
/// ```
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Device<'a> {
    /// Its driver.
    pub driver: Driver<'a>,
    /// Its PCI vendor id, or the id that Khronos gives a vendor that has none.
    pub vendor_id: Option<u32>,
}

impl<'a> From<Driver<'a>> for Device<'a> {
    fn from(driver: Driver<'a>) -> Self {
        Self { driver, vendor_id: None }
    }
}

/// A vendor id as profiles and the command spell it: `0x10de`, or 4318 in decimal.
pub(crate) fn parse_vendor_id(text: &str) -> Result<u32, &'static str> {
    let id = match text.to_ascii_lowercase().strip_prefix("0x") {
        Some(digits) => u32::from_str_radix(digits, 16),
        None => text.parse(),
    };
    id.map_err(|_| "expected a vendor id, such as `0x10de`")
}

/// Something that a profile has turned on.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fix {
    /// The name of the pass, or of the rule file.
    pub name: String,
    /// What is wrong with the driver.
    pub reason: String,
}

/// Which drivers need which passes and rules.
///
/// ```
/// use chamfer::Options;
/// use chamfer::pipeline::{Driver, Os, Profiles};
///
/// let mut options = Options::default();
/// let strings = "ARM Mali-G71 OpenGL ES 3.2 v1.r12p0-04rel0";
/// let driver = Driver { strings, os: Some(Os::Android) };
/// Profiles::built_in().apply(driver, &mut options);
/// assert!(options.enable.iter().any(|pass| pass == "widen-mediump-int"));
/// ```
#[derive(Clone, Debug, Default)]
pub struct Profiles {
    entries: Vec<Entry>,
}

/// A `driver` or a `fix`, with the lines below it.
#[derive(Clone, Debug)]
struct Entry {
    subject: Subject,
    conditions: Vec<Condition>,
    actions: Vec<Action>,
    span: Span,
}

#[derive(Clone, Debug)]
enum Subject {
    /// By its name.
    Driver(String),
    /// By its reason.
    Fix(String),
}

type Range = std::ops::Range<Number>;

/// It holds if any of its values does.
#[derive(Clone, Debug)]
enum Condition {
    Api(Vec<&'static str>),
    Os(Vec<Os>),
    VendorId(Vec<u32>),
    Is(Vec<String>),
    Has(Vec<String>),
    NumberAfter(String, Vec<Range>),
    Version(Vec<Range>),
    GlVersion(Vec<Range>),
    Not(Box<Self>),
}

#[derive(Clone, Debug)]
enum Action {
    Enable(&'static str),
    Disable(&'static str),
    Rules(String, Rules),
}

impl Action {
    fn name(&self) -> &str {
        match self {
            Self::Enable(pass) | Self::Disable(pass) => pass,
            Self::Rules(file, _) => file,
        }
    }
}

/// What conditions are asked of.
struct Situation<'a> {
    api: &'static str,
    os: Option<Os>,
    vendor_id: Option<u32>,
    strings: Strings,
    /// The `driver` entries that it meets.
    names: HashSet<&'a str>,
}

impl Condition {
    fn holds(&self, here: &Situation<'_>) -> bool {
        let is_in = |number: Option<Number>, ranges: &[Range]| {
            number.is_some_and(|it| ranges.iter().any(|range| range.contains(&it)))
        };
        match self {
            Self::Api(apis) => apis.contains(&here.api),
            Self::Os(systems) => here.os.is_some_and(|os| systems.contains(&os)),
            Self::VendorId(ids) => here.vendor_id.is_some_and(|id| ids.contains(&id)),
            Self::Is(names) => names.iter().any(|name| here.names.contains(name.as_str())),
            Self::Has(words) => words.iter().any(|word| here.strings.has(word)),
            Self::NumberAfter(word, ranges) => is_in(here.strings.number_after(word), ranges),
            Self::Version(ranges) => is_in(here.strings.version(), ranges),
            Self::GlVersion(ranges) => is_in(here.strings.gl_version(), ranges),
            Self::Not(condition) => !condition.holds(here),
        }
    }
}

impl Profiles {
    /// The format of the files that this release reads.
    pub const FORMAT: u32 = 1;

    /// chamfer's own table.
    pub fn built_in() -> Self {
        let mut profiles = Self::default();
        let no_files = |_: &str| Err(io::ErrorKind::NotFound.into());
        profiles
            .add("drivers.profiles", include_str!("drivers.profiles"), no_files)
            .expect("the table is tested");
        profiles
    }

    /// Adds the profile file `text`, which diagnostics call `name`. `read` gives the text of each
    /// rule file that it names. A path is relative to the folder of `name`, which is already in
    /// front of it.
    ///
    /// # Errors
    /// The first fault in any of these files. Then nothing is added.
    pub fn add(
        &mut self,
        name: &str,
        text: &str,
        read: impl FnMut(&str) -> io::Result<String>,
    ) -> Result<(), Report> {
        let mut sources = Sources::default();
        sources.add(name.into(), plain_text(name, text)?.into(), Span::NONE);
        let entries = parse::entries(&sources, &self.entries, read)?;
        self.entries.extend(entries);
        Ok(())
    }

    /// Turns on what a [`Driver`] or a [`Device`] needs for `options.target`, and returns that.
    /// What `options` enables or disables stands.
    pub fn apply<'a>(&self, device: impl Into<Device<'a>>, options: &mut Options) -> Vec<Fix> {
        let mut actions = self.actions(device.into(), options.capabilities().api_name);
        let mut decided: HashSet<String> = options.disable.iter().cloned().collect();
        // The last word on a pass counts.
        actions.reverse();
        actions.retain(|(_, action)| decided.insert(action.name().into()));
        let mut fixes = Vec::new();
        for (reason, action) in actions.into_iter().rev() {
            let name = action.name().to_owned();
            match action {
                Action::Enable(_) => options.enable.push(name.clone()),
                Action::Rules(_, rules) => options.rules.push(rules.clone()),
                Action::Disable(_) => {
                    if !options.enables(&name) {
                        options.disable.push(name);
                    }
                    continue;
                }
            }
            fixes.push(Fix { name, reason: reason.into() });
        }
        fixes
    }

    /// The actions of the fixes whose conditions hold, in order, each with its reason.
    fn actions(&self, device: Device<'_>, api: &'static str) -> Vec<(&str, &Action)> {
        let mut here = Situation {
            api,
            os: device.driver.os,
            vendor_id: device.vendor_id,
            strings: Strings::new(device.driver.strings),
            names: HashSet::new(),
        };
        let holds = |entry: &Entry, here: &Situation<'_>| {
            entry.conditions.iter().all(|condition| condition.holds(here))
        };
        for entry in &self.entries {
            if let Subject::Driver(name) = &entry.subject
                && holds(entry, &here)
            {
                here.names.insert(name);
            }
        }
        let mut actions = Vec::new();
        for entry in &self.entries {
            if let Subject::Fix(reason) = &entry.subject
                && holds(entry, &here)
            {
                actions.extend(entry.actions.iter().map(|action| (reason.as_str(), action)));
            }
        }
        actions
    }
}
