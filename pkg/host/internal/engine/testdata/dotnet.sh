#!/usr/bin/env bash
# Builds the checks with the .NET SDK's compiler and no packages. The binding sees only the SDK's reference assembly for
# .NET Standard. That is of version 2.0, all of which is in 2.1.
set -euo pipefail
sdk=$(dotnet --list-sdks | tail -n1 | sed -E 's/^(\S+) \[(.*)\]$/\2\/\1/')
runtime=$(dotnet --list-runtimes | grep NETCore.App | tail -n1 | cut -d' ' -f2)
csc=(dotnet "$sdk/Roslyn/bincore/csc.dll" -nologo -noconfig -nostdlib -warnaserror -warn:9999 -optimize)

"${csc[@]}" -langversion:7.3 -target:library -r:"$sdk/ref/netstandard.dll" Hindsight.cs
references=("$sdk"/../../packs/Microsoft.NETCore.App.Ref/"$runtime"/ref/*/*.dll)
"${csc[@]}" "${references[@]/#/-r:}" -r:Hindsight.dll -out:Check.dll Check.cs
echo "{\"runtimeOptions\": {\"framework\": {\"name\": \"Microsoft.NETCore.App\", \"version\": \"$runtime\"}}}" >Check.runtimeconfig.json
