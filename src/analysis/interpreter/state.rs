//! The facts about all variables on one path.

use std::rc::Rc;

use crate::analysis::lattice::BoundedLattice;

const BITS: u32 = 4;
/// The cells of a page.
pub(super) const WIDTH: usize = 1 << BITS;

#[derive(Clone)]
enum Page<F> {
    Cells([F; WIDTH]),
    Pages([Rc<Page<F>>; WIDTH]),
}

/// A cell for each component of each variable. Copies share what neither has written, so that a
/// branch costs nothing, and a join only as much as its sides differ. The default is the state of
/// code that is not reached.
#[derive(Clone)]
pub(in crate::analysis) struct State<F> {
    root: Option<Rc<Page<F>>>,
    /// The levels of pages above the cells.
    height: u32,
    /// Whether being here depends on a condition that
    /// [diverges](crate::analysis::Analysis::diverges).
    pub is_divergent: bool,
}

impl<F> Default for State<F> {
    #[inline]
    fn default() -> Self {
        Self { root: None, height: 0, is_divergent: false }
    }
}

/// How the facts of two paths are combined.
#[derive(Clone, Copy)]
enum Merge {
    Join,
    Widen,
}

/// Which child of a page at `level` leads to `cell`.
#[inline]
const fn child_towards(cell: usize, level: u32) -> usize {
    (cell >> (BITS * level)) % WIDTH
}

impl<F: BoundedLattice + Copy> State<F> {
    /// `size` cells that hold `fact`.
    pub fn filled(size: usize, fact: F) -> Self {
        let mut root = Rc::new(Page::Cells([fact; WIDTH]));
        let mut height = 0;
        while WIDTH << (BITS * height) < size {
            root = Rc::new(Page::Pages(std::array::from_fn(|_| Rc::clone(&root))));
            height += 1;
        }
        Self { root: Some(root), height, is_divergent: false }
    }

    /// Whether some path reaches this state.
    #[inline]
    pub fn is_live(&self) -> bool {
        self.root.is_some()
    }

    #[inline]
    pub fn get(&self, cell: usize) -> F {
        self.page(cell).map_or(F::bottom(), |cells| cells[cell % WIDTH])
    }

    /// The `count` cells from `start` on, if the state is live and they lie on one page. That is no
    /// longer shared, even if they stay as they are.
    #[inline]
    pub fn cells_mut(&mut self, start: usize, count: usize) -> Option<&mut [F]> {
        let mut page = self.root.as_mut()?;
        let mut level = self.height;
        loop {
            match own(page) {
                Page::Cells(cells) => return cells[start % WIDTH..].get_mut(..count),
                Page::Pages(pages) => page = &mut pages[child_towards(start, level)],
            }
            level -= 1;
        }
    }

    /// The page that has `cell`, if the state is live.
    #[inline]
    pub fn page(&self, cell: usize) -> Option<&[F; WIDTH]> {
        let mut page = self.root.as_deref()?;
        let mut level = self.height;
        loop {
            match page {
                Page::Cells(cells) => return Some(cells),
                Page::Pages(pages) => page = &pages[child_towards(cell, level)],
            }
            level -= 1;
        }
    }

    pub fn set(&mut self, cell: usize, fact: F) {
        // A page that stays the same stays shared.
        if self.get(cell) != fact
            && let Some([old]) = self.cells_mut(cell, 1)
        {
            *old = fact;
        }
    }

    /// Adds the paths of `other`, and counts the work in `steps`.
    #[inline]
    pub fn join(&mut self, other: Self, steps: &mut usize) {
        // In a run, nearly always one of the two is not reached.
        if !other.is_live() {
            return;
        }
        if self.is_live() {
            self.merge(other, Merge::Join, steps);
        } else {
            *self = other;
        }
    }

    /// [`join`](Self::join) at the head of a loop. Returns whether anything changed.
    pub fn widen(&mut self, other: Self, steps: &mut usize) -> bool {
        self.merge(other, Merge::Widen, steps)
    }

    fn merge(&mut self, other: Self, how: Merge, steps: &mut usize) -> bool {
        let Some(other_root) = &other.root else { return false };
        let Some(root) = &mut self.root else {
            *self = other;
            return true;
        };
        let becomes_divergent = other.is_divergent && !self.is_divergent;
        self.is_divergent |= other.is_divergent;
        let Some(new_root) = merged(root, other_root, how, steps) else { return becomes_divergent };
        *root = new_root;
        true
    }

    /// Copies the cells below `end` from `other`.
    pub fn adopt(&mut self, other: &Self, end: usize) {
        if let (Some(root), Some(other_root)) = (&mut self.root, &other.root) {
            adopt(root, other_root, self.height, end);
        }
    }
}

/// [`Rc::make_mut`], with no call for a page that is not shared.
#[inline]
fn own<F: Copy>(page: &mut Rc<Page<F>>) -> &mut Page<F> {
    if Rc::strong_count(page) > 1 {
        Rc::make_mut(page);
    }
    Rc::get_mut(page).expect("nothing else refers to it")
}

/// What `page` becomes, if it changes. Most pages are shared.
#[inline(always)]
fn merged<F: BoundedLattice + Copy>(
    page: &Rc<Page<F>>,
    other: &Rc<Page<F>>,
    how: Merge,
    steps: &mut usize,
) -> Option<Rc<Page<F>>> {
    if Rc::ptr_eq(page, other) { None } else { merged_by_part(page, other, how, steps) }
}

fn merged_by_part<F: BoundedLattice + Copy>(
    page: &Rc<Page<F>>,
    other: &Rc<Page<F>>,
    how: Merge,
    steps: &mut usize,
) -> Option<Rc<Page<F>>> {
    *steps += WIDTH / 4;
    match (&**page, &**other) {
        (Page::Cells(cells), Page::Cells(others)) => {
            let mut new = *cells;
            for index in 0..WIDTH {
                new[index] = match how {
                    Merge::Join => cells[index].join(&others[index]),
                    Merge::Widen => cells[index].widen(&others[index]),
                };
            }
            if new == *cells {
                None
            } else if new == *others {
                Some(Rc::clone(other))
            } else {
                Some(Rc::new(Page::Cells(new)))
            }
        }
        (Page::Pages(pages), Page::Pages(others)) => {
            let mut new = None;
            for index in 0..WIDTH {
                if let Some(changed) = merged(&pages[index], &others[index], how, steps) {
                    new.get_or_insert_with(|| pages.clone())[index] = changed;
                }
            }
            Some(Rc::new(Page::Pages(new?)))
        }
        _ => unreachable!("the states of one plan have one height"),
    }
}

fn adopt<F: Copy>(page: &mut Rc<Page<F>>, other: &Rc<Page<F>>, level: u32, end: usize) {
    let cells_per_child = 1 << (BITS * level);
    if end >= WIDTH * cells_per_child {
        *page = Rc::clone(other);
        return;
    }
    match (Rc::make_mut(page), &**other) {
        (Page::Cells(cells), Page::Cells(others)) => cells[..end].copy_from_slice(&others[..end]),
        (Page::Pages(pages), Page::Pages(others)) => {
            for index in 0..end.div_ceil(cells_per_child) {
                adopt(&mut pages[index], &others[index], level - 1, end - index * cells_per_child);
            }
        }
        _ => unreachable!("the states of one plan have one height"),
    }
}
