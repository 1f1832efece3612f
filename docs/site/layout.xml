<doxygenlayout version="1.0">
  <navindex>
    <tab type="mainpage" visible="yes" title="Manual"/>
    <tab type="pages" visible="yes" title="Contents"/>
    <tab type="modules" visible="yes" title="Reference" intro="Each topic starts with examples. In their comments, [1 2; 3 4] is a matrix of two rows."/>
    <tab type="examples" visible="yes" title="Examples" intro="Whole programs, which the build compiles and the tests run."/>
    <tab type="classlist" visible="yes" title="Classes" intro="The classes and structures of the interface."/>
    <tab type="filelist" visible="yes" title="Headers" intro="Programs include arrayfuse.h, or arrayfire.h if they were written for ArrayFire."/>
  </navindex>
  <!-- A topic's page starts with its description and its examples. -->
  <group>
    <detaileddescription title="Overview"/>
    <memberdecl>
      <nestedgroups visible="yes" title="Topics"/>
      <files visible="yes" title="Headers"/>
      <classes visible="yes" title=""/>
      <functions title=""/>
      <enums title=""/>
      <variables title=""/>
      <typedefs title=""/>
      <defines title=""/>
    </memberdecl>
    <memberdef>
      <functions title=""/>
      <enums title=""/>
      <variables title=""/>
      <typedefs title=""/>
      <defines title=""/>
    </memberdef>
  </group>
</doxygenlayout>
