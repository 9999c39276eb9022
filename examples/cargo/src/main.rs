mod shaders {
    include!(concat!(env!("OUT_DIR"), "/shaders.rs"));
}

use shaders::fade_frag;

fn main() {
    println!(
        "{} words of SPIR-V, starting with {:#010x}",
        fade_frag::FRAGMENT.len(),
        fade_frag::FRAGMENT[0]
    );
    println!(
        "`picture` has binding {}, and `amount` offset {}",
        fade_frag::PICTURE_BINDING,
        fade_frag::AMOUNT_OFFSET
    );
}
