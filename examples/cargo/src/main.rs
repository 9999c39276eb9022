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
    let fade = fade_frag::Fade { color: [0.0, 0.0, 0.0, 1.0], amount: 0.5, ..Default::default() };
    println!("the uniform buffer holds {:?}", bytemuck::cast_slice::<_, f32>(&[fade]));
}
