<!-- A ParaView plugin that opens icestream's files. It needs h5py in ParaView's Python.

ParaView 5.11 does not offer VTK's reader of UGRID files, whose version there gives garbage for a
field without a time axis. Debian's build cannot load a plugin written in Python alone, hence the
XML. XML joins the lines of an attribute, hence the semicolons. -->
<ServerManagerConfiguration>
  <ProxyGroup name="sources">
    <SourceProxy name="IcestreamReader" label="Icestream Reader" class="vtkPythonProgrammableFilter">
      <Hints>
        <ReaderFactory extensions="nc" file_description="icestream files"/>
      </Hints>
      <StringVectorProperty name="FileName" command="SetParameter" initial_string="path"
                            number_of_elements="1" panel_visibility="never">
        <FileListDomain name="files"/>
      </StringVectorProperty>
      <DoubleVectorProperty name="TimestepValues" information_only="1" repeatable="1">
        <TimeStepsInformationHelper/>
      </DoubleVectorProperty>

      <!-- 4 is an unstructured grid. -->
      <IntVectorProperty name="OutputDataSetType" command="SetOutputDataSetType"
                         number_of_elements="1" default_values="4" panel_visibility="never"/>

      <!-- The time is the model's year. Steps that are not finished are left out. -->
      <StringVectorProperty name="InformationScript" command="SetInformationScript"
                            number_of_elements="1" panel_visibility="never"
        default_values="import h5py, numpy as np;
          file = h5py.File(path);
          years = file['year'][:np.count_nonzero(file.get('step_done', 1))].tolist();
          pipeline, information = self.GetExecutive(), self.GetOutputInformation(0);
          information.Set(pipeline.TIME_STEPS(), years, len(years));
          information.Set(pipeline.TIME_RANGE(), [years[0], years[-1]], 2)"/>

      <StringVectorProperty name="Script" command="SetScript"
                            number_of_elements="1" panel_visibility="never"
        default_values="import h5py, numpy as np;
          from vtkmodules.util.numpy_support import numpy_to_vtkIdTypeArray as indices;
          from vtkmodules.vtkCommonDataModel import VTK_TRIANGLE, vtkCellArray;
          file = h5py.File(path);
          year = self.GetOutputInformation(0).Get(self.GetExecutive().UPDATE_TIME_STEP());
          count = np.count_nonzero(file.get('step_done', 1));
          step = np.argmin(abs(file['year'][:count] - year));
          latest = file.get('latest_odd' if step % 2 else 'latest_even', {});

          zero = np.zeros(len(file['x']));
          output.Points = np.column_stack([file['x'], file['y'], zero]);
          corners, cells = np.asarray(file['triangles'], np.int64).ravel(), vtkCellArray();
          cells.SetData(indices(np.arange(0, len(corners) + 1, 3), True), indices(corners, True));
          output.VTKObject.SetCells(VTK_TRIANGLE, cells);

          places = {b'node': output.PointData, b'face': output.CellData};
          [places[item.attrs['location']].append(item[step] if item.ndim == 2 else item[...], name)
           for name, item in file.items() if 'location' in item.attrs];
          [places[item.attrs['location']].append(item[...], name)
           for name, item in latest.items() if step == count - 1];
          'vx' in file and output.PointData.append(
              np.column_stack([output.PointData['vx'], output.PointData['vy'], zero]), 'velocity')"/>
    </SourceProxy>
  </ProxyGroup>
</ServerManagerConfiguration>
