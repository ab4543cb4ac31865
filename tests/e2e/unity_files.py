"""Reads Unity's files without Sinew, into plain data that is equal for equal graphs."""
import re
import struct

import yaml

HEADER = {"m_ObjectHideFlags", "m_CorrespondingSourceObject", "m_PrefabInstance", "m_PrefabAsset", "m_PrefabParentObject",
          "m_PrefabInternal", "serializedVersion"}
# Unity makes these again from the curves.
CACHES = {"m_EditorCurves", "m_EulerEditorCurves", "m_ClipBindingConstant", "m_Bounds", "m_GenerateMotionCurves",
          "m_AnimationType"}


def load(text):
    """{file id: (class id, fields)}"""
    parts = re.split(r"^--- !u!(\d+) &(-?\d+).*\n", text.lstrip("\ufeff").replace("\r\n", "\n"), flags=re.M)
    objects = {}
    for class_id, file_id, body in zip(parts[1::3], parts[2::3], parts[3::3]):
        body = re.sub(r"^    data:\n      first:", "  -\n      first:", body, flags=re.M)  # Unity 5's maps
        objects[file_id] = (int(class_id), next(iter(yaml.load(body, yaml.CBaseLoader).values())))
    return objects


def _scalar(text):
    try:
        value = float(text) + 0.0
        return text if len(text) == 32 else repr(struct.unpack("f", struct.pack("f", value))[0])
    except (ValueError, OverflowError):
        return text


def graph(text):
    """Every object that the main one reaches, in the order that they are reached, with references by that order."""
    objects = load(text)
    order = [next(file_id for file_id, (class_id, _) in objects.items() if int(file_id) == class_id * 100000)]
    places = {order[0]: 0}

    def convert(node, key=None):
        if key == "m_StateMachineTransitions":
            return [convert(entry) for entry in sorted(node or [], key=lambda e: places[e["first"]["fileID"]]) if entry["second"]]
        if isinstance(node, list):
            return [convert(item) for item in node]
        if isinstance(node, str):
            return node if key in ("m_Name", "m_Mask", "path", "name") else _scalar(node)
        if "guid" in node or node == {"fileID": "0"}:
            return tuple(node.values())
        if "fileID" in node:
            if node["fileID"] not in places:
                places[node["fileID"]] = len(order)
                order.append(node["fileID"])
            return places[node["fileID"]]
        if "inSlope" in node:
            mode = int(node.get("weightedMode", 0))
            unused = {name for bit, name in ((1, "inWeight"), (2, "outWeight")) if not mode & bit}
            node = {**{k: v for k, v in node.items() if k not in unused}, "weightedMode": str(mode)}
        # A parameter's or layer's reference back to its controller is often left null.
        return {k: convert(v, k) for k, v in node.items()
                if k not in HEADER | CACHES and not (k == "m_Controller" and "m_Clips" not in node)}

    result = []
    for file_id in order:
        class_id, fields = objects[file_id]
        result.append({"class": 319 if class_id == 1011 else class_id, **convert(fields)})
    del result[0]["m_Name"]  # It is the file's.
    return result


def differences(original, rebuilt, place=""):
    """Where `rebuilt` lacks or changes something. It may have fields that an older Unity or SDK did not write."""
    if isinstance(original, dict) and isinstance(rebuilt, dict):
        return [d for key, value in original.items() for d in differences(value, rebuilt.get(key), f"{place}.{key}")]
    if isinstance(original, list) and isinstance(rebuilt, list) and len(original) == len(rebuilt):
        return [d for i, pair in enumerate(zip(original, rebuilt)) for d in differences(*pair, f"{place}[{i}]")]
    return [] if original == rebuilt else [f"{place}: {str(original)[:80]} became {str(rebuilt)[:80]}"]
