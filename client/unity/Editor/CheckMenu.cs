using System.Collections.Generic;
using System.Linq;
using Sinew.Core;
using UnityEditor;
using UnityEditor.Animations;
using UnityEngine;

namespace Sinew.Editor
{
    /// <summary>Loads the generated assets for a Check.</summary>
    static class CheckMenu
    {
        [MenuItem("Tools/Sinew/Check Against This Editor")]
        static void Run() => Host.Attempt(CheckAll);

        static void CheckAll()
        {
            var paths =
                Host.Link.State.Sources.Values.SelectMany(source => source.Artifacts).Where(Check.CanCheck).ToList();
            if (paths.Count == 0) throw new SinewException("Nothing has been generated yet.");
            var check = new Check();
            try
            {
                for (int i = 0; i < paths.Count; i++)
                {
                    if (EditorUtility.DisplayCancelableProgressBar("Sinew", paths[i], (float)i / paths.Count)) break;
                    check.Add(Host.Link.Project, paths[i], Load(AssetDatabase.LoadMainAssetAtPath(paths[i])));
                }
            }
            finally
            {
                EditorUtility.ClearProgressBar();
            }
            Host.Print(check.Failures > 0 ? LogType.Error : LogType.Log,
                       ConsoleText.Escape($"Unity {Application.unityVersion}: {check.Report}"));
        }

        static LoadedAsset Load(Object asset)
        {
            if (asset is AnimationClip clip) return Load(clip);
            return asset is AnimatorController controller ? Load(controller) : null;
        }

        static LoadedAsset Load(AnimationClip clip)
        {
            var loaded = new LoadedAsset { Seconds = clip.length, IsHumanoid = clip.humanMotion };
            loaded.Counts["events"] = AnimationUtility.GetAnimationEvents(clip).Length;
            foreach (EditorCurveBinding binding in AnimationUtility.GetCurveBindings(clip))
            {
                AnimationCurve curve = AnimationUtility.GetEditorCurve(clip, binding);
                if (binding.type == typeof(Animator))
                    loaded.Muscles[binding.propertyName] = time => curve.Evaluate((float)time);
            }
            return loaded;
        }

        static LoadedAsset Load(AnimatorController controller)
        {
            var machines = controller.layers.Where(layer => layer.syncedLayerIndex < 0)
                               .SelectMany(layer => AndBelow(layer.stateMachine))
                               .ToList();
            var states = machines.SelectMany(machine => machine.states).Select(child => child.state).ToList();
            var loaded = new LoadedAsset();
            loaded.Counts["layers"] = controller.layers.Length;
            loaded.Counts["parameters"] = controller.parameters.Length;
            loaded.Counts["states"] = states.Count;
            loaded.Counts["transitions"] =
                states.Sum(state => state.transitions.Length) + machines.Sum(CountTransitions);
            return loaded;
        }

        static IEnumerable<AnimatorStateMachine> AndBelow(AnimatorStateMachine machine)
        {
            return machine.stateMachines.SelectMany(child => AndBelow(child.stateMachine)).Append(machine);
        }

        static int CountTransitions(AnimatorStateMachine machine)
        {
            int fromChildren =
                machine.stateMachines.Sum(child => machine.GetStateMachineTransitions(child.stateMachine).Length);
            return machine.anyStateTransitions.Length + machine.entryTransitions.Length + fromChildren;
        }
    }
}
