// As in UnityEngine.cs.
using System;
using UnityEngine;
using Object = UnityEngine.Object;

namespace UnityEditor
{
    public class InitializeOnLoadAttribute : Attribute
    {
    }
    public enum MessageType
    {
        None,
        Info,
        Warning,
        Error
    }
    public enum ImportAssetOptions
    {
        Default
    }

    public sealed class MenuItem : Attribute
    {
        public extern MenuItem(string itemName);
    }

    public class EditorWindow : ScriptableObject
    {
        public static extern T GetWindow<T>(string title)
            where T : EditorWindow;
        public extern void Repaint();
    }

    public sealed class EditorApplication
    {
        public delegate void CallbackFunction();
        public static CallbackFunction update;
        public static extern event Action quitting;
        public static extern bool isCompiling { get; }
        public static extern bool isUpdating { get; }
    }

    public static class AssemblyReloadEvents
    {
        public delegate void AssemblyReloadCallback();
        public static extern event AssemblyReloadCallback beforeAssemblyReload;
    }

    public sealed class EditorPrefs
    {
        public static extern string GetString(string key, string defaultValue);
        public static extern void SetString(string key, string value);
        public static extern bool GetBool(string key, bool defaultValue);
        public static extern void SetBool(string key, bool value);
    }

    public class SessionState
    {
        public static extern string GetString(string key, string defaultValue);
        public static extern void SetString(string key, string value);
    }

    public sealed class AssetDatabase
    {
        public static extern void StartAssetEditing();
        public static extern void StopAssetEditing();
        public static extern void ImportAsset(string path, ImportAssetOptions options = ImportAssetOptions.Default);
        public static extern void Refresh(ImportAssetOptions options = ImportAssetOptions.Default);
        public static extern void SaveAssetIfDirty(Object obj);
        public static extern Object LoadMainAssetAtPath(string assetPath);
        public static extern T LoadAssetAtPath<T>(string assetPath)
            where T : Object;
        public static extern string GetAssetPath(Object assetObject);
        public static extern bool OpenAsset(Object target, int lineNumber, int columnNumber);
    }

    public class EditorUtility
    {
        public static extern bool DisplayDialog(string title, string message, string ok, string cancel = "");
        public static extern bool DisplayCancelableProgressBar(string title, string info, float progress);
        public static extern void ClearProgressBar();
    }

    public sealed class EditorGUILayout
    {
        public static extern string TextField(string label, string text, params GUILayoutOption[] options);
        public static extern string DelayedTextField(string label, string text, params GUILayoutOption[] options);
        public static extern bool Toggle(string label, bool value, params GUILayoutOption[] options);
        public static extern Object ObjectField(string label, Object obj, Type objType, bool allowSceneObjects,
                                                params GUILayoutOption[] options);
        public static extern void LabelField(string label, params GUILayoutOption[] options);
        public static extern void HelpBox(string message, MessageType type);
        public static extern void Space();
        public static extern Rect BeginHorizontal(params GUILayoutOption[] options);
        public static extern void EndHorizontal();
        public static extern Vector2 BeginScrollView(Vector2 scrollPosition, params GUILayoutOption[] options);
        public static extern void EndScrollView();
    }

    public sealed class EditorStyles
    {
        public static extern GUIStyle helpBox { get; }
    }

    public class Undo
    {
        public static extern void RecordObject(Object objectToUndo, string name);
    }

    public sealed class PrefabUtility
    {
        public static extern void RecordPrefabInstancePropertyModifications(Object targetObject);
    }

    public struct EditorCurveBinding
    {
        public string propertyName;
        public extern Type type { get; set; }
    }

    public class AnimationUtility
    {
        public static extern EditorCurveBinding[] GetCurveBindings(AnimationClip clip);
        public static extern AnimationCurve GetEditorCurve(AnimationClip clip, EditorCurveBinding binding);
        public static extern AnimationEvent[] GetAnimationEvents(AnimationClip clip);
    }
}

namespace UnityEditor.Animations
{
    public class AnimatorTransition : Object
    {
    }
    public class AnimatorStateTransition : Object
    {
    }

    public sealed class AnimatorController : RuntimeAnimatorController
    {
        public extern AnimatorControllerLayer[] layers { get; set; }
        public extern AnimatorControllerParameter[] parameters { get; set; }
    }

    public class AnimatorControllerLayer
    {
        public extern AnimatorStateMachine stateMachine { get; set; }
        public extern int syncedLayerIndex { get; set; }
    }

    public sealed class AnimatorState : Object
    {
        public extern AnimatorStateTransition[] transitions { get; set; }
    }

    public struct ChildAnimatorState
    {
        public extern AnimatorState state { get; set; }
    }

    public struct ChildAnimatorStateMachine
    {
        public extern AnimatorStateMachine stateMachine { get; set; }
    }

    public sealed class AnimatorStateMachine : Object
    {
        public extern ChildAnimatorState[] states { get; set; }
        public extern ChildAnimatorStateMachine[] stateMachines { get; set; }
        public extern AnimatorStateTransition[] anyStateTransitions { get; set; }
        public extern AnimatorTransition[] entryTransitions { get; set; }
        public extern AnimatorTransition[] GetStateMachineTransitions(AnimatorStateMachine sourceStateMachine);
    }
}
