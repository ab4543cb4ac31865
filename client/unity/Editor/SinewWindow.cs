using System.Linq;
using Sinew.Core;
using UnityEditor;
using UnityEditor.Animations;
using UnityEngine;

namespace Sinew.Editor
{
    sealed class SinewWindow : EditorWindow
    {
        const int MostRows = 200;

        [SerializeField]
        Animator animator;
        [SerializeField]
        AnimatorController existing;
        [SerializeField]
        string filter = "";
        [SerializeField]
        Vector2 scroll;
        Settings settings;
        string settingsFault;

        static Link Link => Host.Link;

        [MenuItem("Tools/Sinew/Window")]
        static void Open() => GetWindow<SinewWindow>("Sinew");

        [MenuItem("Tools/Sinew/Generate")]
        static void Generate()
        {
            if (Link.Project.IsSetUp)
                Link.Generate();
            else
                Open();
        }

        void OnEnable() => Host.Changed += Repaint;
        void OnDisable() => Host.Changed -= Repaint;
        void OnFocus() => ReadSettings();

        void OnGUI()
        {
            string program = EditorGUILayout.DelayedTextField("Program", Link.Project.Program);
            if (program != Link.Project.Program)
            {
                Host.SetProgram(program);
                ReadSettings();
            }
            if ((Link.Fault ?? settingsFault) is string fault)
                EditorGUILayout.HelpBox(ConsoleText.Escape(fault), MessageType.Error);
            if (!Link.Project.IsSetUp)
            {
                DrawSetUp();
                return;
            }
            DrawSettings();
            if (GUILayout.Button(Link.IsGenerating ? "Generating..." : "Generate")) Link.Generate();
            if (GUILayout.Button("Open the inspector")) Host.Attempt(Link.Project.OpenInspector);
            EditorGUILayout.Space();
            animator = (Animator)EditorGUILayout.ObjectField("Assign to", animator, typeof(Animator), true);
            existing = (AnimatorController)EditorGUILayout.ObjectField("Take over", existing,
                                                                       typeof(AnimatorController), false);
            filter = EditorGUILayout.TextField("Filter", filter);
            scroll = EditorGUILayout.BeginScrollView(scroll);
            var sources = Link.State.Sources.Where(
                entry => entry.Key.Contains(filter, System.StringComparison.OrdinalIgnoreCase));
            var ordered = sources.OrderByDescending(entry => entry.Value.HasFailed).ThenBy(entry => entry.Key);
            foreach (var (name, source) in ordered.Take(MostRows).ToList()) DrawSource(name, source);
            EditorGUILayout.EndScrollView();
        }

        void ReadSettings()
        {
            try
            {
                (settings, settingsFault) = (Link.Project.ReadSettings(), null);
            }
            catch (SinewException fault)
            {
                (settings, settingsFault) = (null, fault.Message);
            }
        }

        void DrawSetUp()
        {
            EditorGUILayout.HelpBox("Setting up writes a sinew.toml beside Assets that builds every .rhai script.",
                                    MessageType.Info);
            if (!GUILayout.Button("Set up this project")) return;
            Host.Attempt(Link.Project.SetUp);
            AssetDatabase.Refresh();
            ReadSettings();
        }

        void DrawSettings()
        {
            bool onSave = EditorGUILayout.Toggle("Generate on save", Link.GeneratesOnSave);
            if (onSave != Link.GeneratesOnSave) Host.SetGeneratesOnSave(onSave);
            if (settings == null) return;
            bool writes = EditorGUILayout.Toggle("Write Defaults", settings.WriteDefaults);
            if (writes != settings.WriteDefaults) Host.Attempt(() => settings = Link.Project.SetWriteDefaults(writes));
            string folder = EditorGUILayout.DelayedTextField("Output folder", settings.OutputFolder);
            if (folder == settings.OutputFolder || folder == "") return;
            Host.Attempt(() => settings = Link.Project.SetOutputFolder(folder));
            AssetDatabase.Refresh();
        }

        void DrawSource(string name, Source source)
        {
            string controller = source.Artifacts.FirstOrDefault(path => path.EndsWith(".controller"));
            EditorGUILayout.BeginHorizontal();
            EditorGUILayout.LabelField(name == "." ? "The project" : name);
            if (controller != null && animator != null && GUILayout.Button("Assign")) Assign(controller);
            if (name.EndsWith(".rhai") && existing != null && GUILayout.Button("Take over")) TakeOver(name);
            EditorGUILayout.EndHorizontal();
            foreach (Line diagnostic in source.Diagnostics.Take(5))
            {
                if (!GUILayout.Button(ConsoleText.Escape(ConsoleText.Plain(diagnostic)), EditorStyles.helpBox))
                    continue;
                AssetDatabase.OpenAsset(AssetDatabase.LoadMainAssetAtPath(diagnostic.File), diagnostic.LineNumber,
                                        diagnostic.Column);
            }
        }

        void Assign(string path)
        {
            var controller = AssetDatabase.LoadAssetAtPath<RuntimeAnimatorController>(path);
            if (controller == null) return;
            Undo.RecordObject(animator, "Assign controller");
            animator.runtimeAnimatorController = controller;
            PrefabUtility.RecordPrefabInstancePropertyModifications(animator);
        }

        void TakeOver(string script)
        {
            string path = AssetDatabase.GetAssetPath(existing);
            string question =
                $"All that uses {path} will use the controller of {script} instead, and the old file is kept as a .bak. What uses that script's controller now must be assigned again.";
            if (!EditorUtility.DisplayDialog("Sinew", question, "Take over", "Cancel")) return;
            AssetDatabase.SaveAssetIfDirty(existing);
            Host.Attempt(() => Host.Print(LogType.Log, ConsoleText.Escape(Link.Project.TakeOver(path, script))));
            existing = null;
            AssetDatabase.Refresh();
            GUIUtility.ExitGUI();
        }
    }
}
