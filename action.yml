name: baretick
description: Builds a CMake project's Google Benchmark suite at a base and at the head, and fails if the head is slower.
inputs:
  target:
    description: The CMake target of the suite.
    required: true
  program:
    description: Its executable, from the build folder. Otherwise the target's name.
    default: ""
  base:
    description: The commit to compare with. A pull request's merge commit has its base as the first parent.
    default: HEAD^
  fail-above:
    description: The gate's limit, in percent.
    default: "2"
  cmake-flags:
    description: More flags for configuring both builds.
    default: ""
  flags:
    description: More flags for baretick versus, such as --on qemu --icount 3.
    default: ""
runs:
  using: composite
  steps:
    - name: Install baretick
      shell: bash
      run: |
        if ! command -v baretick; then
          "$GITHUB_ACTION_PATH/scripts/packages.sh" build run
          make -C "$GITHUB_ACTION_PATH" install PREFIX="$RUNNER_TEMP/baretick-install"
          echo "$RUNNER_TEMP/baretick-install/bin" >>"$GITHUB_PATH"
        fi

    - name: Build the base and the head, each from its own worktree
      shell: bash
      env:
        BASE: ${{ inputs.base }}
        TARGET: ${{ inputs.target }}
        CMAKE_FLAGS: ${{ inputs.cmake-flags }}
      run: |
        read -ra flags <<<"$CMAKE_FLAGS"
        rm -rf "$RUNNER_TEMP/baretick"
        git worktree prune
        git worktree add --detach "$RUNNER_TEMP/baretick/base" "$BASE"
        git worktree add --detach "$RUNNER_TEMP/baretick/head" HEAD
        for tree in "$RUNNER_TEMP"/baretick/{base,head}; do
          git -C "$tree" submodule update --init --recursive
          cmake -S "$tree" -B "$tree-build" -DCMAKE_BUILD_TYPE=Release "${flags[@]}"
          cmake --build "$tree-build" --target "$TARGET" --parallel "$(nproc)"
        done

    - name: Gate, and write the summary
      shell: bash
      env:
        PROGRAM: ${{ inputs.program || inputs.target }}
        FAIL_ABOVE: ${{ inputs.fail-above }}
        FLAGS: ${{ inputs.flags }}
      run: |
        read -ra flags <<<"$FLAGS"
        out=$RUNNER_TEMP/baretick
        status=0
        baretick versus "$out/base-build/$PROGRAM" "$out/head-build/$PROGRAM" --fail-above "$FAIL_ABOVE" \
          -o "$out/results.jsonl" --markdown "$out/comment.md" "${flags[@]}" || status=$?
        [[ ! -e $out/comment.md ]] || cat "$out/comment.md" >>"$GITHUB_STEP_SUMMARY"
        exit "$status"
