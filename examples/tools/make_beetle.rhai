// Prints models/beetle.gltf: six legs and a tail, with one octahedron stretched along each bone. It faces +Z.
const OCTAHEDRON = "AACAPwAAAAAAAAAAAACAvwAAAAAAAAAAAAAAAAAAgD8AAAAAAAAAAAAAgL8AAAAAAAAAAAAAAAAAAIA/AAAAAAAAAAAAAIC/AAIEAgEEAQMEAwAEAgAFAQIFAwEFAAMF";

fn rounded(numbers) { numbers.map(|x| (x * 1e5).round() / 1e5 + 0.0) }

fn add(parent, node) {
    if parent != () { this[parent].children = (this[parent].children ?? []) + [this.len]; }
    this.push(node);
    this.len - 1
}

// A shape from a joint to a point in its space.
fn add_shape(parent, to, width) {
    let length = sqrt(to[0] ** 2 + to[1] ** 2 + to[2] ** 2);
    let turn = [to[2], 0.0, -to[0], length + to[1]];
    let size = sqrt(turn[0] ** 2 + turn[2] ** 2 + turn[3] ** 2);
    this.add(parent, #{
        name: `${this[parent].name}Shape`, mesh: 0, translation: rounded(to.map(|x| x / 2)),
        rotation: turn.map(|x| (x / size * 1e7).round() / 1e7 + 0.0), scale: rounded([width, length * 0.55, width]),
    });
}

// Each offset leads to the next joint.
fn add_bones(parent, names, start, offsets, width) {
    for (name, i) in names {
        parent = this.add(parent, #{ name: name, translation: rounded(if i == 0 { start } else { offsets[i - 1] }) });
        if i < offsets.len { this.add_shape(parent, offsets[i], width); }
    }
}

let nodes = [];
let body = nodes.add(nodes.add((), #{ name: "Beetle" }), #{ name: "Body", translation: [0.0, 0.3, 0.0] });
nodes.add(body, #{ name: "BodyShape", mesh: 0, scale: [0.22, 0.13, 0.45] });
for (row, i) in ["Front", "Middle", "Back"] {
    for side in [["Left", 1.0], ["Right", -1.0]] {
        let ahead = 1.0 - i;
        nodes.add_bones(body, ["Hip", "Knee", "Foot"].map(|joint| `${row}${side[0]}${joint}`), [0.12 * side[1], 0.0, 0.18 * ahead],
                        [[0.24 * side[1], 0.2, 0.08 * ahead], [0.12 * side[1], -0.5, 0.06 * ahead]], 0.03);
    }
}
let tail = [[0.0, 0.1, -0.12], [0.0, 0.14, -0.08], [0.0, 0.15, -0.02], [0.0, 0.13, 0.06], [0.0, 0.07, 0.12]];
nodes.add_bones(body, ["Tail1", "Tail2", "Tail3", "Tail4", "Tail5", "Sting"], [0.0, 0.02, -0.38], tail, 0.04);

let rest = #{
    asset: #{ version: "2.0" }, scene: 0, scenes: [#{ nodes: [0] }],
    meshes: [#{ primitives: [#{ attributes: #{ POSITION: 0 }, indices: 1 }] }],
    accessors: [#{ bufferView: 0, componentType: 5126, count: 6, type: "VEC3", min: [-1, -1, -1], max: [1, 1, 1] },
                #{ bufferView: 1, componentType: 5121, count: 24, type: "SCALAR" }],
    bufferViews: [#{ buffer: 0, byteLength: 72 }, #{ buffer: 0, byteOffset: 72, byteLength: 24 }],
    buffers: [#{ byteLength: 96, uri: `data:application/octet-stream;base64,${OCTAHEDRON}` }],
};
print(`{"nodes":[`);
for (node, i) in nodes { print(node.to_json() + if i + 1 < nodes.len { "," } else { "]," }); }
print(rest.to_json().sub_string(1));
