# Lays out PREFIX/NAME in the shape of a JDK, from the installed one's files and with lib/server
# left for our libjvm.so, and links PREFIX/bin/tenure to the script that runs its launcher.
#
# The launchers are copied, because they find their home through /proc/self/exe: a link would
# silently start HotSpot. Links are absolute, because the JDK's own are relative to where it is.
function(tenure_lay_out_jdk jdk prefix name)
    set(folder "${prefix}/${name}")
    file(MAKE_DIRECTORY "${prefix}/bin" "${folder}/bin" "${folder}/lib/server")
    file(CREATE_LINK "../${name}/bin/tenure" "${prefix}/bin/tenure" SYMBOLIC)

    file(GLOB launchers RELATIVE "${jdk}" "${jdk}/bin/*")
    foreach(launcher IN LISTS launchers)
        string(REPLACE jshell jshell-launcher copy "${launcher}")
        file(COPY_FILE "${jdk}/${launcher}" "${folder}/${copy}" ONLY_IF_DIFFERENT)
    endforeach()
    foreach(script tenure jshell)
        file(COPY_FILE "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../packaging/${script}"
            "${folder}/bin/${script}" ONLY_IF_DIFFERENT)
    endforeach()

    file(GLOB entries RELATIVE "${jdk}" "${jdk}/*" "${jdk}/lib/*")
    list(FILTER entries EXCLUDE REGEX "^(bin|lib|lib/(server|client|zero|jvm\\.cfg.*))$")
    foreach(entry IN LISTS entries)
        file(CREATE_LINK "${jdk}/${entry}" "${folder}/${entry}" SYMBOLIC)
    endforeach()
    file(WRITE "${folder}/lib/jvm.cfg" "-server KNOWN\n-client IGNORE\n")
endfunction()
