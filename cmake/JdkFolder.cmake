# Lays out a JDK-shaped folder: the installed JDK's files, with lib/server left for our libjvm.so.
#
# The launchers are copied, because they find their home through /proc/self/exe: a link would
# silently start HotSpot. Links are absolute, because the JDK's own are relative to where it is.
function(tenure_lay_out_jdk jdk folder)
    file(MAKE_DIRECTORY "${folder}/bin" "${folder}/lib/server")
    file(GLOB launchers RELATIVE "${jdk}" "${jdk}/bin/*")
    foreach(launcher IN LISTS launchers)
        file(COPY_FILE "${jdk}/${launcher}" "${folder}/${launcher}" ONLY_IF_DIFFERENT)
    endforeach()

    file(GLOB entries RELATIVE "${jdk}" "${jdk}/*" "${jdk}/lib/*")
    list(FILTER entries EXCLUDE REGEX "^(bin|lib|lib/(server|client|zero|jvm\\.cfg.*))$")
    foreach(entry IN LISTS entries)
        file(CREATE_LINK "${jdk}/${entry}" "${folder}/${entry}" SYMBOLIC)
    endforeach()
    file(WRITE "${folder}/lib/jvm.cfg" "-server KNOWN\n-client IGNORE\n")
endfunction()
