// The FX layer of a VRChat avatar, with its expression parameters and menu.
let aac = AnimatorAsCode();
aac.system_name("Fox").asset_key("Fox_").write_defaults(false);
let controller = aac.new_controller();
let menu = aac.menu();

// Clothes and props share one layer. Each costs one synced bit.
let wardrobe = controller.toggles("Wardrobe");
let clothes = menu.sub_menu("Clothes");
clothes.toggle("Hoodie", wardrobe.toggle("Hoodie", ["Hoodie", "Armature/Hips/Spine/Chest/Strings"], true));
for prop in ["Cap", "Glasses"] {
    clothes.toggle(prop, wardrobe.toggle(prop, `Armature/Hips/Spine/Chest/Neck/Head/${prop}`));
}

// A dial scrubs through a clip that shifts the fur's hue.
let hue = aac.float_param("Hue");
let shift = aac.clip("hue");
shift.curve("Body", "SkinnedMeshRenderer", "material._HueShift").linear(0, 0).linear(1, 1);
controller.layer("Hue").state("Hue").set_motion(shift).time_parameter(hue);
menu.radial("Fur colour", hue);

// Either hand chooses a face, and the right one wins.
let left = aac.vrchat_param("GestureLeft");
let right = aac.vrchat_param("GestureRight");
let locked = aac.bool_param("LockFace").expose(#{ saved: false });
menu.toggle("Lock face", locked);

const FACES = [
    #{ name: "Smile", gesture: "Victory", shapes: #{ mouth_smile: 100, eye_happy: 80 } },
    #{ name: "Angry", gesture: "Fist", shapes: #{ brow_angry: 100, mouth_fang: 60 } },
    #{ name: "Surprised", gesture: "HandOpen", shapes: #{ eye_wide: 100, mouth_o: 70 } },
];

// With Write Defaults off, every face must set every shape.
fn face_clip(aac, name, shapes) {
    let all = #{};
    for face in global::FACES {
        for shape in face.shapes.keys() { all[shape] = shapes[shape] ?? 0; }
    }
    let clip = aac.clip(name);
    for shape in all.keys() { clip.blend_shape("Body", shape, all[shape]); }
    clip
}

let faces = controller.layer("Face");
let neutral = faces.state("Neutral").set_motion(face_clip(aac, "Neutral", #{}));
neutral.tracking(#{ eyes: "tracking" });
let gestures = FACES.map(|face| aac.gesture(face.gesture));
let right_is_idle = all_of(gestures.map(|gesture| right != gesture));
let left_is_idle = all_of(gestures.map(|gesture| left != gesture));
for (face, i) in FACES {
    let state = faces.state(face.name).set_motion(face_clip(aac, face.name, face.shapes));
    state.tracking(#{ eyes: "animation" });
    let is_chosen = right == gestures[i] || (left == gestures[i] && right_is_idle);
    faces.any_state().transition_to(state).when(!locked && is_chosen).duration(0.1);
}
faces.any_state().transition_to(neutral).when(!locked && right_is_idle && left_is_idle).duration(0.1);

// A button wags the tail, in one of two ways that the wearer's own client picks and syncs.
let wag = aac.bool_param("Wag").expose(#{ saved: false });
let is_excited = aac.bool_param("Excited").expose(#{ saved: false });
menu.button("Wag", wag);
let tail = controller.layer("Tail");
let resting = tail.state("Resting");
resting.driver(#{ local_only: true }).random(is_excited, 0.3);
let swing = aac.clip("wag").looping(true);
for (angle, i) in [0, 25, 0, -25, 0] { swing.rotation("Armature/Hips/Tail", i * 0.15, [0, angle, 0]); }
for style in [#{ name: "Content", speed: 1.0, test: !is_excited }, #{ name: "Excited", speed: 2.0, test: is_excited }] {
    let state = tail.state(style.name).set_motion(swing).speed(style.speed);
    resting.transition_to(state).when(wag && style.test).duration(0.2);
    state.transition_to(resting).when(!wag).exit_time(0.9).duration(0.2);
}
