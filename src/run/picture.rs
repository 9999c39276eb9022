//! Drawing a whole picture, on several threads.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::iter::Enumerate;
use std::num::NonZero;
use std::slice::ChunksMut;
use std::sync::{Mutex, PoisonError};

use super::Runner;
use super::explanation::{black_textures, halted, undefined, with_unset_uniforms};
use super::inputs::Window;
use super::pixel::color_of;
use crate::analysis::run::sampling::to_byte;
use crate::analysis::run::{Fault, Halted, Setup, Shading, Worker};
use crate::diagnostic::{Diagnostic, Report, Span};
use crate::dialect::Api;

/// What [`Runner::draw`] has drawn. A pixel that is discarded is transparent.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Picture {
    /// Its width and height.
    pub size: [u32; 2],
    /// The red, green, blue and alpha of each pixel, with the top row first.
    pub pixels: Vec<[u8; 4]>,
    /// How many are undefined, and so have the colour [`UNDEFINED`](Self::UNDEFINED).
    pub undefined_pixels: u64,
    /// Why they are, among other things.
    pub warnings: Report,
}

impl Picture {
    /// Magenta.
    pub const UNDEFINED: [u8; 4] = [255, 0, 255, 255];
}

/// The pixels that one fault has spoilt.
#[derive(Clone, Copy)]
struct Spoilt {
    count: u64,
    /// The least, by row and then column.
    first: [u32; 2],
}

/// What the threads share. They take two rows at a time, in order.
struct Progress<'a> {
    rows: Enumerate<ChunksMut<'a, [u8; 4]>>,
    faults: BTreeMap<Fault, Spoilt>,
    /// The first quad that has halted, by row and then column.
    halt: Option<([u32; 2], Halted)>,
}

fn row_first([x, y]: [u32; 2]) -> [u32; 2] {
    [y, x]
}

impl Runner {
    /// Draws the first colour output of a fragment shader, in a picture of [`size`](Self::size).
    ///
    /// # Errors
    /// If the shader has no such output, or does not end.
    pub fn draw(&self) -> Result<Picture, Report> {
        self.draw_with_progress(&|_| {})
    }

    /// [`draw`](Self::draw), which tells `advance` each time how many more pixels are done.
    ///
    /// # Errors
    /// As for `draw`.
    pub fn draw_with_progress(&self, advance: &(dyn Fn(u64) + Sync)) -> Result<Picture, Report> {
        self.check_pixel([0, 0])?;
        let (shader, output) = self.drawing_shader()?;
        let shading = Shading::new(self.setup(&shader, Some(output)));
        let [width, height] = self.size.map(|it| it as usize);
        let mut pixels = vec![[0; 4]; width * height];
        let rows = pixels.chunks_mut(2 * width).enumerate();
        let progress = Mutex::new(Progress { rows, faults: BTreeMap::new(), halt: None });
        let threads = self.threads.or(std::thread::available_parallelism().ok());
        std::thread::scope(|scope| {
            let work = || self.draw_rows(&shading, &progress, advance);
            for _ in 1..threads.map_or(1, NonZero::get).min(height.div_ceil(2)) {
                // If the system has no more threads, the others do the work.
                let _ = std::thread::Builder::new().spawn_scoped(scope, work);
            }
            work();
        });

        let Progress { faults, halt, .. } =
            progress.into_inner().unwrap_or_else(PoisonError::into_inner);
        let window = Window::new(self);
        if let Some((origin, halt)) = halt {
            let [x, y] = window.recount(origin);
            let subject = format!("pixel {x},{y} or a neighbour");
            return Err(shader.report(halted(&shading.setup, halt, &subject)));
        }
        if self.program.api == Api::OpenGl {
            pixels = pixels.chunks(width).rev().flatten().copied().collect();
        }
        let mut warnings = black_textures(&shading.setup);
        warnings.extend(explain(&shading.setup, &window, &faults));
        Ok(Picture {
            size: self.size,
            pixels,
            undefined_pixels: faults.values().map(|spoilt| spoilt.count).sum(),
            warnings: Report::new(&shader.sources, warnings),
        })
    }

    /// The work of one thread.
    fn draw_rows(
        &self,
        shading: &Shading<'_>,
        progress: &Mutex<Progress<'_>>,
        advance: &dyn Fn(u64),
    ) {
        let lock = || progress.lock().unwrap_or_else(PoisonError::into_inner);
        let window = Window::new(self);
        let mut worker = shading.worker(&window);
        loop {
            let taken = {
                let mut progress = lock();
                if progress.halt.is_some() { None } else { progress.rows.next() }
            };
            let Some((number, rows)) = taken else { return };
            let mut faults = Vec::new();
            let drawn = (0..self.size[0]).step_by(2).try_for_each(|x| {
                window.origin.set([x, 2 * number as u32]);
                self.draw_quad(&shading.setup, &mut worker, &window, rows, &mut faults)
            });
            advance(rows.len() as u64);
            lock().record(faults, drawn.err().map(|halted| (window.origin.get(), halted)));
        }
    }

    fn draw_quad(
        &self,
        setup: &Setup<'_>,
        worker: &mut Worker<'_>,
        window: &Window<'_>,
        rows: &mut [[u8; 4]],
        faults: &mut Vec<(Fault, [u32; 2])>,
    ) -> Result<(), Halted> {
        let [width, height] = self.size;
        for (invocation, ending) in worker.run()?.iter().enumerate() {
            let [x, y] = window.pixel(invocation);
            if x >= width || y >= height {
                continue;
            }
            rows[(y % 2 * width + x) as usize] = match color_of(setup, ending) {
                Ok(color) => color.unwrap_or_default().map(|channel| to_byte(channel.into())),
                Err(fault) => {
                    faults.push((fault, [x, y]));
                    Picture::UNDEFINED
                }
            };
        }
        Ok(())
    }
}

impl Progress<'_> {
    fn record(&mut self, faults: Vec<(Fault, [u32; 2])>, halt: Option<([u32; 2], Halted)>) {
        for (fault, pixel) in faults {
            let spoilt = self.faults.entry(fault).or_insert(Spoilt { count: 0, first: pixel });
            spoilt.count += 1;
            spoilt.first = std::cmp::min_by_key(spoilt.first, pixel, |&it| row_first(it));
        }
        self.halt = self.halt.into_iter().chain(halt).min_by_key(|&(origin, _)| row_first(origin));
    }
}

/// A warning for each of the faults that spoil most pixels.
fn explain(
    setup: &Setup<'_>,
    window: &Window<'_>,
    faults: &BTreeMap<Fault, Spoilt>,
) -> Vec<Diagnostic> {
    const MOST_SHOWN: usize = 10;
    let pixels_are =
        |count| if count == 1 { "1 pixel is".into() } else { format!("{count} pixels are") };
    let mut faults = Vec::from_iter(faults);
    tiny_sort::stable::sort_by_key(&mut faults, |(_, spoilt)| Reverse(spoilt.count));
    let (shown, others) = faults.split_at(faults.len().min(MOST_SHOWN));
    let mut warnings = Vec::new();
    for &(&fault, spoilt) in shown {
        let [x, y] = window.recount(spoilt.first);
        let warning = undefined(setup, fault, &pixels_are(spoilt.count))
            .with_note(format!("such pixels are magenta; one is `--pixel {x},{y}`"));
        warnings.push(if warnings.is_empty() {
            with_unset_uniforms(warning, setup)
        } else {
            warning
        });
    }
    if !others.is_empty() {
        let count = others.iter().map(|(_, spoilt)| spoilt.count).sum();
        let message = format!("{} undefined for other reasons", pixels_are(count));
        warnings.push(Diagnostic::warning(Span::NONE, message));
    }
    warnings
}
