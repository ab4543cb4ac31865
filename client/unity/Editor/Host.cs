using System;
using System.Collections.Generic;
using System.IO;
using Sinew.Core;
using UnityEditor;
using UnityEngine;

namespace Sinew.Editor
{
    /// <summary>Runs the link for as long as this domain lives.</summary>
    [InitializeOnLoad]
    sealed class Host : IEditor
    {
        const string StateKey = "Sinew.State";
        const string ProgramKey = "Sinew.Program";
        static readonly string Root = Path.GetDirectoryName(Application.dataPath);
        static readonly string OnSaveKey = "Sinew.OnSave." + Root;

        public static event Action Changed;
        public static Link Link { get; private set; }

        static Host()
        {
            Link = new Link(new Project(Root, EditorPrefs.GetString(ProgramKey, "")), new Host(),
                            SessionState.GetString(StateKey, ""));
            // Import workers are editors in batch mode too.
            Link.GeneratesOnSave = !Application.isBatchMode && EditorPrefs.GetBool(OnSaveKey, true);
            // Unlike delayCall, this fires while another window has the focus.
            EditorApplication.update += Update;
            EditorApplication.quitting += Link.Dispose;
            AssemblyReloadEvents.beforeAssemblyReload += Suspend;
        }

        public static void SetProgram(string path)
        {
            EditorPrefs.SetString(ProgramKey, path);
            Link.Project.Program = path;
            Link.Reconnect();
        }

        public static void SetGeneratesOnSave(bool isOn)
        {
            EditorPrefs.SetBool(OnSaveKey, isOn);
            Link.GeneratesOnSave = isOn;
            Link.Reconnect();
            if (!isOn) Attempt(Link.Project.StopDaemon);
        }

        /// <summary>For what the user has just asked for.</summary>
        public static void Attempt(Action work)
        {
            try
            {
                work();
            }
            catch (SinewException fault)
            {
                EditorUtility.DisplayDialog("Sinew", fault.Message, "OK");
            }
        }

        public static void Print(LogType type, string richText, UnityEngine.Object context = null)
        {
            Debug.LogFormat(type, LogOption.NoStacktrace, context, "{0}", richText);
        }

        static void Update()
        {
            if (!EditorApplication.isCompiling && !EditorApplication.isUpdating && Link.Update()) Changed?.Invoke();
        }

        static void Suspend()
        {
            SessionState.SetString(StateKey, Link.Save());
            Link.Dispose();
        }

        void IEditor.Import(IReadOnlyCollection<string> paths)
        {
            AssetDatabase.StartAssetEditing();
            try
            {
                foreach (string path in paths) AssetDatabase.ImportAsset(path);
            }
            finally
            {
                AssetDatabase.StopAssetEditing();
            }
        }

        void IEditor.NoticeRemovals() => AssetDatabase.Refresh();

        void IEditor.Log(Line diagnostic)
        {
            LogType lesser = diagnostic.Severity == "warning" ? LogType.Warning : LogType.Log;
            Print(diagnostic.Severity == "error" ? LogType.Error : lesser, ConsoleText.Rich(diagnostic, Root),
                  AssetDatabase.LoadMainAssetAtPath(diagnostic.File));
        }

        void IEditor.LogFault(string message) => Print(LogType.Warning, ConsoleText.Escape(message));
    }
}
