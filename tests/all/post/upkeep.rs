//! What post-processing keeps stays bounded.

use super::*;

#[test]
fn a_long_chain_is_merged_in_pieces() {
    let mut rig = Rig::new();
    let (shader, black) = (rig.fragment(ADD), texture(&mut rig, (1, 1), |_, _| BLACK));
    let chain = rig.create_chain((0..2000).map(|index| add(shader, u8::from(index % 10 == 0)))).unwrap();
    let before = rig.memory();
    processed(&mut rig, black, (2, 2), &[chain]).expect(1, 1, grey(200));
    assert_eq!(rig.stats().draws, 2000 / 16);
    assert!(rig.memory().pipelines <= before.pipelines + 2 && rig.memory().textures <= before.textures + 3);
}

#[test]
fn merged_shaders_are_bounded_and_go_when_idle_unless_prepared() {
    let mut rig = Rig::new();
    let shaders = [(); 7].map(|()| rig.fragment(ADD));
    for (index, &shader) in shaders.iter().enumerate() {
        rig.set_uniform(shader, "u_add", &[index as f64 / 255.0; 3]).unwrap();
    }
    let (black, target) = (texture(&mut rig, (1, 1), |_, _| BLACK), target(&mut rig, (1, 1)));
    let run = |rig: &mut Rig, first: usize, second: usize| {
        rig.post_process(black, target, &[shaders[first], shaders[second]]).unwrap();
        assert_eq!(rig.read(target).at(0, 0), grey((first + second) as u8));
    };
    rig.prepare_post(black, target, &[shaders[6]; 2]).unwrap();
    let before = rig.memory();
    for pair in 0..42 {
        run(&mut rig, pair / 7, pair % 7);
        assert!(rig.memory().pipelines <= before.pipelines + 16 + 16 + 1);
    }
    (0..600).for_each(|_| rig.submit().unwrap());
    rig.wait_until_idle().unwrap();
    let idle = rig.memory();
    assert_eq!((idle.pipelines, idle.shaders), (before.pipelines, before.shaders));
    run(&mut rig, 6, 6);
    assert_eq!(rig.memory().pipelines_created, idle.pipelines_created);
    run(&mut rig, 0, 3);
    assert_eq!(rig.stats().draws, 1);
}

#[test]
fn no_descriptor_in_use_names_a_view_that_is_gone() {
    use ashfx::ash::vk;
    use std::collections::HashMap;
    use std::sync::{Arc, Mutex};

    use crate::intercept::*;

    let vulkan = Intercept::new();
    // The view in each element of each binding of each set, or `None` once it has been destroyed.
    let named = Arc::new(Mutex::new(HashMap::<(vk::DescriptorSet, u32, u32), Option<vk::ImageView>>::new()));
    let (written, destroyed, bound) = (named.clone(), named.clone(), named);
    let stale = Arc::new(Mutex::new(0));
    let count = stale.clone();
    vulkan.after(vkUpdateDescriptorSets, move |(_, writes, first, ..)| {
        for write in (0..writes as usize).map(|index| argument(first.wrapping_add(index))) {
            if !write.p_image_info.is_null() {
                let place = (write.dst_set, write.dst_binding, write.dst_array_element);
                written.lock().unwrap().insert(place, Some(argument(write.p_image_info).image_view));
            }
        }
    });
    vulkan.after(vkDestroyImageView, move |(_, view, _)| {
        destroyed
            .lock()
            .unwrap()
            .values_mut()
            .for_each(|named| _ = named.take_if(|named| vk::Handle::as_raw(*named) == view));
    });
    vulkan.after(vkCmdBindDescriptorSets, move |(_, _, _, _, sets, first, ..)| {
        let last = *argument(first.wrapping_add(sets as usize - 1));
        let bound = bound.lock().unwrap();
        *count.lock().unwrap() +=
            bound.iter().filter(|((set, ..), view)| *set == last && view.is_none()).count();
    });

    let mut rig = Rig::on(Some(vulkan.loader()), RendererOptions::default());
    let (copy, white, surface) = (rig.fragment(COPY), rig.white(), target(&mut rig, (2, 2)));
    for options in [DISPATCHED, PostOptions::PLAIN] {
        rig.set_post_options(options);
        for _ in 0..4 {
            processed(&mut rig, white, (2, 2), &[copy]).expect(0, 0, WHITE);
        }
    }
    rig.wait_until_idle().unwrap();
    rig.canvas_on(surface).draw(white.at((0.0, 0.0)));
    rig.read(surface).expect(0, 0, WHITE);
    assert_eq!(*stale.lock().unwrap(), 0);
}
