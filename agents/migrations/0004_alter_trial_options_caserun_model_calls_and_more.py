from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('agents', '0003_mark'),
    ]

    operations = [
        migrations.AlterModelOptions(
            name='trial',
            options={'verbose_name_plural': 'playground'},
        ),
        migrations.AddField(
            model_name='caserun',
            name='model_calls',
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name='caserun',
            name='tokens',
            field=models.PositiveBigIntegerField(default=0),
        ),
        migrations.AlterField(
            model_name='caseresult',
            name='grounded',
            field=models.BooleanField(default=False, help_text='It quoted a passage, with no fault.'),
        ),
    ]
