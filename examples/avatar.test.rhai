// Scenarios for avatar.rhai. Run them with `sinew test examples`.
const FIST = 1;
const VICTORY = 4;

test("the right hand's gesture wins", || {
    let fox = animator("avatar.rhai");
    fox.set("GestureLeft", FIST).advance(0.2).expect_state("Angry");
    fox.set("GestureRight", VICTORY).advance(0.2).expect_state("Smile");
    fox.expect_value("Body", "blendShape.mouth_smile", 100).expect_value("Body", "blendShape.brow_angry", 0);
});

test("a locked face ignores the hands", || {
    let fox = animator("avatar.rhai");
    fox.set("GestureRight", VICTORY).advance(0.2).set("LockFace", true);
    fox.set("GestureRight", 0).advance(1).expect_state("Smile");
    fox.set("LockFace", false).advance_until("Neutral", 0.1);
});

for prop in ["Cap", "Glasses"] {
    test(`the menu shows and hides the ${prop}`, || {
        let path = `Armature/Hips/Spine/Chest/Neck/Head/${prop}`;
        let fox = animator("avatar.rhai");
        fox.step().expect_value(path, "m_IsActive", false);
        fox.set(prop, 1).step().expect_value(path, "m_IsActive", true);
    });
}
