// The declarations that the package uses, as Unity 2022.3's scripting reference gives them. They are only compiled
// against.
using System;

namespace UnityEngine
{
    public class Object
    {
    }
    public class ScriptableObject : Object
    {
    }
    public class Component : Object
    {
    }
    public class Behaviour : Component
    {
    }
    public class Motion : Object
    {
    }
    public class RuntimeAnimatorController : Object
    {
    }
    public class AnimatorControllerParameter
    {
    }
    public sealed class AnimationEvent
    {
    }
    public sealed class GUIStyle
    {
    }
    public sealed class GUILayoutOption
    {
    }
    public sealed class SerializeField : Attribute
    {
    }
    public struct Vector2
    {
    }
    public struct Rect
    {
    }
    public enum LogType
    {
        Error,
        Assert,
        Warning,
        Log,
        Exception
    }
    public enum LogOption
    {
        None,
        NoStacktrace
    }

    public class Animator : Behaviour
    {
        public extern RuntimeAnimatorController runtimeAnimatorController { get; set; }
    }

    public sealed class AnimationClip : Motion
    {
        public extern float length { get; }
        public extern bool humanMotion { get; }
    }

    public class AnimationCurve
    {
        public extern float Evaluate(float time);
    }

    public class Application
    {
        public static extern string dataPath { get; }
        public static extern bool isBatchMode { get; }
        public static extern string unityVersion { get; }
    }

    public class Debug
    {
        public static extern void LogFormat(LogType logType, LogOption logOptions, Object context, string format,
                                            params object[] args);
    }

    public class GUILayout
    {
        public static extern bool Button(string text, params GUILayoutOption[] options);
        public static extern bool Button(string text, GUIStyle style, params GUILayoutOption[] options);
    }

    public class GUIUtility
    {
        public static extern void ExitGUI();
    }
}
