//! The facts about all variables on one path.

use std::rc::Rc;

use crate::analysis::lattice::{BoundedLattice, Lattice};

const BITS: u32 = 4;
const WIDTH: usize = 1 << BITS;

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

impl<F: BoundedLattice + Copy> State<F> {
    /// `size` cells that hold `fact`.
    pub fn filled(size: usize, fact: F) -> Self {
        let mut root = Rc::new(Page::Cells([fact; WIDTH]));
        let mut height = 0;
        while WIDTH << (BITS * height) < size {
            (root, height) =
                (Rc::new(Page::Pages(std::array::from_fn(|_| Rc::clone(&root)))), height + 1);
        }
        Self { root: Some(root), height, is_divergent: false }
    }

    #[inline]
    pub fn is_live(&self) -> bool {
        self.root.is_some()
    }

    #[inline]
    pub fn get(&self, cell: usize) -> F {
        let (Some(mut page), mut level) = (self.root.as_deref(), self.height) else {
            return F::bottom();
        };
        loop {
            match page {
                Page::Cells(cells) => return cells[cell % WIDTH],
                Page::Pages(pages) => {
                    (page, level) = (&pages[(cell >> (BITS * level)) % WIDTH], level - 1)
                }
            }
        }
    }

    #[inline]
    pub fn set(&mut self, cell: usize, fact: F) {
        let is_new = self.get(cell) != fact;
        let (Some(mut page), mut level) = (self.root.as_mut().filter(|_| is_new), self.height)
        else {
            return;
        };
        loop {
            match Rc::make_mut(page) {
                Page::Cells(cells) => return cells[cell % WIDTH] = fact,
                Page::Pages(pages) => {
                    (page, level) = (&mut pages[(cell >> (BITS * level)) % WIDTH], level - 1)
                }
            }
        }
    }

    /// Adds the paths of `other`, and counts the work in `steps`.
    #[inline]
    pub fn join(&mut self, other: Self, steps: &mut usize) {
        if other.is_live() {
            self.merge(other, Lattice::join, steps);
        }
    }

    /// [`join`](Self::join) at the head of a loop. Says whether anything changed.
    pub fn widen(&mut self, other: Self, steps: &mut usize) -> bool {
        other.is_live() && self.merge(other, Lattice::widen, steps)
    }

    fn merge(
        &mut self,
        other: Self,
        combine: impl Fn(&F, &F) -> F + Copy,
        steps: &mut usize,
    ) -> bool {
        let (Some(root), Some(others)) = (&mut self.root, &other.root) else {
            *self = other;
            return true;
        };
        let was_divergent = self.is_divergent;
        self.is_divergent |= other.is_divergent;
        merged(root, others, combine, steps).map(|new| *root = new).is_some()
            || self.is_divergent != was_divergent
    }

    /// Takes the cells below `end` from `other`.
    pub fn adopt(&mut self, other: &Self, end: usize) {
        if let (Some(root), Some(others)) = (&mut self.root, &other.root) {
            adopt(root, others, self.height, end);
        }
    }
}

/// What `page` becomes, if it changes.
fn merged<F: Copy + PartialEq>(
    page: &Rc<Page<F>>,
    other: &Rc<Page<F>>,
    combine: impl Fn(&F, &F) -> F + Copy,
    steps: &mut usize,
) -> Option<Rc<Page<F>>> {
    if Rc::ptr_eq(page, other) {
        return None;
    }
    *steps += WIDTH / 4;
    match (&**page, &**other) {
        (Page::Cells(cells), Page::Cells(others)) => {
            let new: [F; WIDTH] = std::array::from_fn(|at| combine(&cells[at], &others[at]));
            (new != *cells)
                .then(|| if new == *others { Rc::clone(other) } else { Rc::new(Page::Cells(new)) })
        }
        (Page::Pages(pages), Page::Pages(others)) => {
            let mut new = None;
            for at in 0..WIDTH {
                if let Some(changed) = merged(&pages[at], &others[at], combine, steps) {
                    new.get_or_insert_with(|| pages.clone())[at] = changed;
                }
            }
            new.map(|pages| Rc::new(Page::Pages(pages)))
        }
        _ => unreachable!("the states of one plan have one height"),
    }
}

fn adopt<F: Copy>(page: &mut Rc<Page<F>>, other: &Rc<Page<F>>, level: u32, end: usize) {
    let each = 1 << (BITS * level);
    if end >= WIDTH * each {
        return *page = Rc::clone(other);
    }
    match (Rc::make_mut(page), &**other) {
        (Page::Cells(cells), Page::Cells(others)) => cells[..end].copy_from_slice(&others[..end]),
        (Page::Pages(pages), Page::Pages(others)) => {
            (0..end.div_ceil(each))
                .for_each(|at| adopt(&mut pages[at], &others[at], level - 1, end - at * each));
        }
        _ => unreachable!("the states of one plan have one height"),
    }
}
